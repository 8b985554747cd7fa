"""The app has no models. It is there so that `migrate` makes the store's tables."""

from django.apps import AppConfig


class GraspkitConfig(AppConfig):
    name = "graspkit.django"
    label = "graspkit"
