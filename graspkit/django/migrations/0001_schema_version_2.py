"""Runs the store's own migrations. Each new version of its schema needs a file like this."""

from django.db import migrations

from graspkit.django.store import migrate, unmigrate


class Migration(migrations.Migration):
    operations = (migrations.RunPython(migrate, unmigrate),)
