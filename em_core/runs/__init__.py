"""What a run needs beside its algorithm: prepared data, a start and a history."""
