"""Shell completion of recs."""

from fenris.recs.section import RecsSection
from fenris.ui.options import completing

rec_ids = completing(RecsSection, lambda section: (rec.id for rec in section.all))
