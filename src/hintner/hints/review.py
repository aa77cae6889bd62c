"""Placeholder."""


def vet(hints, evidence, dev):
    pass
