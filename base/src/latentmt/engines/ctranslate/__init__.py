"""CTranslate2, which runs pretrained T5, Marian and NLLB models, and our own teachers as baselines."""
