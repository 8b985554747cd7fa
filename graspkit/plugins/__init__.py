"""Finds plugins through entry points, checks their options and builds them."""

from graspkit.plugins.registry import Group, PluginInfo, build, build_plugin, installed

__all__ = ["Group", "PluginInfo", "build", "build_plugin", "installed"]
