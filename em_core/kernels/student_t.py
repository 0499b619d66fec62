"""The kernel for Student-t components. A squared distance is linear in the features, and the rest follows from it."""

import numpy as np

from em_core.data.arrays import accumulate, combine, weighted_sum
from em_core.data.scores import keep_to_known, normalize
from em_core.families.moments import LEAST_WEIGHT
from em_core.families.student_t import BoundStudentT
from em_core.kernels.base import Expectation
from em_core.kernels.features import LEAST_DENSITY, coefficients, feature_blocks, moments_of
from em_core.kernels.moments import FeatureKernel
from em_core.models.mixture import Mixture


class StudentKernel(FeatureKernel):
    """For soft assignment without noise."""

    family: BoundStudentT

    def by_features(self, mixture: Mixture) -> Expectation:
        data = self.data
        previous = mixture.components
        shape = previous.dof.shape
        dof = previous.dof[..., None]
        precisions = previous.covariances.precisions
        linear = previous.covariances.solve(previous.means)
        # These give the stretch, 1 + distance / dof. The expected u is (dof + d) / dof over it.
        constant = -0.5 * (np.einsum("...i,...i->...", linear, previous.means) + previous.dof)
        terms = (coefficients(constant, linear, precisions, self.products) * (-2 / dof)).reshape(dof.size, -1)
        peaks = (self.family.log_peaks(previous) + np.log(mixture.weights))[..., None]
        powers = -(dof + data.d) / 2

        sums = np.zeros(terms.shape)
        counts = np.zeros(shape)
        log_sums = np.zeros(shape)
        log_likelihood = np.zeros(shape[:-1])
        with np.errstate(over="ignore", under="ignore"):
            for rows, block in feature_blocks(data, 3 * len(terms), self.products):
                weights = None if data.weights is None else data.weights[rows]
                stretch = combine(terms, block).reshape(*shape, -1)
                logs = np.log(stretch)
                shares = logs * powers
                shares += peaks
                keep_to_known(shares, data.known, rows)
                totals = np.exp(shares, out=shares).sum(axis=-2)
                if totals.min() > LEAST_DENSITY and totals.max() < 1 / LEAST_DENSITY:
                    evidence = np.log(totals)
                else:
                    shares = keep_to_known(logs * powers + peaks, data.known, rows)
                    evidence = normalize(shares)
                    totals[...] = 1.0
                shares *= np.divide(1.0 if weights is None else weights, totals, out=totals)[..., None, :]
                log_likelihood += weighted_sum(evidence, weights)
                counts += shares.sum(axis=-1)
                if self.family.declared.dof is None:
                    log_sums += np.einsum("...n,...n->...", shares, logs)
                sums += accumulate(np.divide(shares, stretch, out=shares).reshape(len(terms), -1), block)

        counts = np.maximum(counts, LEAST_WEIGHT)
        most = 1 + data.d / previous.dof
        totals, found = moments_of(sums.reshape(*shape, -1), data.d, self.products)
        components = self.family.from_sums(found, counts, most * totals, np.log(most) * counts - log_sums, previous)
        return Expectation(counts, components, log_likelihood, log_likelihood, np.zeros(shape[:-1], dtype=bool))

    def cost(self, k: int) -> float:
        return 2 * super().cost(k)
