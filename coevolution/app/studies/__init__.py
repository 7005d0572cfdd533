"""Studies: variants × seeds, each an ordinary run, trained on one machine or a cluster and then compared."""

from coevolution.app.studies.plan import Entry, Study, load_study
from coevolution.app.studies.scheduling import train_study

__all__ = ["Entry", "Study", "load_study", "train_study"]
