from latentmt.decoding.latent_search import Inference
from latentmt.training.finishing.defaults import as_good_as_the_best


def test_a_default_may_not_lose_on_any_corpus_what_it_gains_on_another():
    best, close, uneven, worse = (Inference(beam=beam) for beam in (16, 8, 4, 1))
    scores = {worse: [17.0, 39.0], uneven: [18.9, 40.4], close: [18.3, 40.8], best: [18.5, 40.9]}
    assert as_good_as_the_best(scores) == [close, best]
