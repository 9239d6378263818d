"""Non-autoregressive neural machine translation with continuous latent variables."""
