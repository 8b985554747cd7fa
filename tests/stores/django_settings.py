"""The settings of the Django project in which `test_django` runs `django_cases`."""

import os
import uuid

import sqlalchemy as sa

SECRET_KEY = "for tests"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth", "graspkit.django"]
USE_TZ = os.environ["SITE_USE_TZ"] == "True"
TIME_ZONE = "Asia/Kolkata"

url = sa.make_url(os.environ["SITE_DATABASE"])
if url.drivername == "sqlite":
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "TEST": {"NAME": url.database}}
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": url.database,
            "USER": url.username,
            "PASSWORD": url.password or "",
            "HOST": url.host,
            "PORT": url.port,
            "TEST": {"NAME": f"test_{uuid.uuid4().hex}"},
        }
    }
