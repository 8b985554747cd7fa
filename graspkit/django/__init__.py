"""The SQL store on Django's own connection. Add "graspkit.django" to `INSTALLED_APPS`."""

from graspkit.errors import needs_extra

with needs_extra("django", "The Django store"):
    from graspkit.django.store import DjangoStore

__all__ = ["DjangoStore"]
