import numpy as np
import pytest

from latentmt.training.finishing.calibration import fitted


@pytest.mark.parametrize("faulty_chrf", [0.1, 0.9])
def test_a_fault_lowers_confidence_whatever_the_few_faulty_lines_scored(faulty_chrf):
    faults = np.arange(100) < 10
    x = np.column_stack([np.ones(100), np.zeros((100, 4)), faults])
    assert fitted(x, np.where(faults, faulty_chrf, 0.5)).faults < 0
