"""What a family needs if some of a component's parameters are to be fitted while others are pinned."""

from collections.abc import Mapping

from em_core.data.arrays import Array, Mask
from em_core.families.bound import BoundFamily, C


class HoldsParts(BoundFamily[C]):
    """`held` has, for each pinned parameter, the components (K,) that keep their value of `previous`.

    Any other family can have only whole components pinned.
    """

    def field_of(self, name: str) -> str | None:
        """Name the field of `C` that holds a declared parameter and nothing else, if there is one."""
        return name

    def needs_rows_to_hold(self, held: Mapping[str, Mask]) -> bool:
        """Tell whether these pins call for `maximize_given`, since `about_held` cannot mend the free maximum."""
        return False

    def maximize_given(self, shares: Array, previous: C, held: Mapping[str, Mask]) -> C:
        """`maximize` over the parameters that are not held."""
        raise NotImplementedError

    def about_held(self, free: C, previous: C, held: Mapping[str, Mask], rows: Array, mean_rows: Array) -> C:
        """Turn the `free` maximum into that beside the pins. Widths rest on `rows`, and means on `mean_rows`."""
        return free
