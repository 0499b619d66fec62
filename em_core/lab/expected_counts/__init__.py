"""The table of expected counts under the plot of a binomial mixture."""
