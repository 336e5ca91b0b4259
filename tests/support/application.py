"""The features around an agent that a test has made."""

from functools import cache

from agent.application import Application

app_of = cache(Application)
