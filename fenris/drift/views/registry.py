"""The detectors' panel and details. A new detector is a module here, and a row of VIEWS."""

from fenris.drift.detectors.caution import CAUTION
from fenris.drift.detectors.corpus import CORPUS
from fenris.drift.detectors.model import MODEL
from fenris.drift.detectors.preference import PREFERENCE
from fenris.drift.section import DriftSection
from fenris.drift.views.view import DetectorView
from fenris.ui.document import Block

TOO_CAUTIOUS = "Is the adviser too cautious?"
VIEWS = (
    DetectorView(MODEL, "Are the forecasts getting worse?", "predictions.csv"),
    DetectorView(PREFERENCE, "Do you follow the advice less than you did?", "decided recs"),
    DetectorView(CORPUS, "Have the notes changed subject?", "embeddings/"),
    DetectorView(CAUTION, TOO_CAUTIOUS, "verdicts.jsonl"),
)


def analysis_blocks(section: DriftSection) -> list[Block]:
    return [block for view in VIEWS for block in view.wording.blocks(section[view.detector])]
