"""Upgrades the tables to schema version 3.

Reversing this migration changes nothing. Reversing the first migration drops the tables.
"""

from django.db import migrations

from graspkit.django.store import migrate


class Migration(migrations.Migration):
    dependencies = (("graspkit", "0001_schema_version_2"),)
    operations = (migrations.RunPython(migrate, migrations.RunPython.noop),)
