"""Cases, comparison and diagnosis. The names here are what a checks file imports."""

from autograde.checking.compare import Close, Property, UpToOrder, UpToRenaming, UpToSign
from autograde.checking.declare import Checks, Reject
from autograde.checking.values import Probe

__all__ = [
    "Checks",
    "Close",
    "Probe",
    "Property",
    "Reject",
    "UpToOrder",
    "UpToRenaming",
    "UpToSign",
]
