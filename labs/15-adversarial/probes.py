"""Made-up models and a driver for this lab's checks."""

import functools

import numpy as np


def waves(X, heights, rates):
    """A model whose gradient turns quickly, so that it matters where it is taken."""
    angles = rates * np.asarray(X)

    def pull_back(g):
        if np.shape(g) != (len(angles),):
            raise ValueError(f"pull_back takes shape ({len(angles)},), not {np.shape(g)}")
        return np.outer(g, heights * rates) * np.cos(angles)

    return np.sin(angles) @ heights, pull_back


def trained_scores(adversarial_training, model, X, y, batch_rows, eps, step_size, n_steps):
    """Train by a made-up rule in which every pixel and label leaves a trace."""

    def learn(model, images, labels):
        trace = np.mean(np.asarray(images).T * labels + np.square(images).T, axis=1)
        return functools.partial(_shifted, model, trace)

    trained = adversarial_training(model, learn, X, y, batch_rows, eps, step_size, n_steps)
    return trained(X)[0] if callable(trained) else trained


def _shifted(model, shift, X):
    return model(X + shift)
