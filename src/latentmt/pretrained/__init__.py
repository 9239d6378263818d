"""T5, Marian and NLLB models on CTranslate2: to translate with, to fall back on, and to distil."""
