"""The registry of detectors."""

from fenris.drift.detector import DetectorLogic
from fenris.drift.section import DETECTORS


def test_every_row_of_the_registry_names_a_module_with_a_detectors_logic():
    assert all(isinstance(detector.logic, DetectorLogic) for detector in DETECTORS)
