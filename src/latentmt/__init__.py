"""Non-autoregressive translation with continuous latent variables."""
