"""Trains the policy of `hard`: python -m arena_bots.truco.training --help"""
