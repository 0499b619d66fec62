"""How rows get their components: the mixture, with its remedies and priors."""
