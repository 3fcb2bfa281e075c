"""`helix doctor`: checks each link between a seat and its answer, and changes nothing."""

from helix_actors.doctor.examination import examine

__all__ = ["examine"]
