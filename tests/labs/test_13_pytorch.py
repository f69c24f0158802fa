import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal
from scipy.special import softmax
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss

from tests.labs.kit import SOLUTIONS, reference, slopes, solved

LAB = "13-pytorch"
WITHOUT_TORCH = f"""
import json, sys
sys.modules["torch"] = None
scope = {{}}
for cell in json.load(open("{LAB}.ipynb", encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        exec("".join(cell["source"]), scope)
"""


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    return module


def test_without_pytorch_the_blank_lab_says_how_to_install_it(tmp_path):
    for file in (SOLUTIONS.parent / "labs" / LAB).glob("*.*"):
        if file.is_file():
            (tmp_path / file.name).write_bytes(file.read_bytes())
    program = f"import sys; sys.path.insert(0, {str(SOLUTIONS.parent)!r})" + WITHOUT_TORCH
    command = [sys.executable, "-X", "utf8", "-c", program]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stderr) == (0, "")
    assert "pip install torch" in run.stdout.splitlines()[0]
    assert "Traceback" not in run.stdout


def test_images_keep_their_rows(torch):
    images = reference(LAB).as_images(np.arange(12.0).reshape(2, 6), 2, 3)
    assert images.tolist() == [[[[0, 1, 2], [3, 4, 5]]], [[[6, 7, 8], [9, 10, 11]]]]


def test_gradient_matches_finite_differences(torch):
    def f(w):
        return (w**3).sum() / (1 + w[0] ** 2)

    w = np.array([0.3, -1.2, 2.0])
    assert_allclose(reference(LAB).gradient(f, torch.tensor(w)), slopes(f, w), rtol=1e-6)


def test_backprop_and_the_mlp_match_autograd(torch):
    lab = solved(LAB)
    assert sum(g.numel() for g in lab.by_hand) == 50_816
    for own, weights in zip(lab.by_hand, (lab.W1, lab.W2)):
        assert_allclose(own, weights.grad, atol=1e-7)


def test_both_lines_are_that_of_scikit_learn_and_the_column_is_flat(torch):
    lab = solved(LAB)
    height, weight = lab.people.height[:, None], lab.people.weight
    best = LinearRegression().fit(height, weight).predict(height)
    for fit, expected in zip(lab.fits.values(), (best, best, weight.mean()), strict=True):
        assert_allclose(fit.detach().ravel(), expected, rtol=1e-4)


def test_an_epoch_and_an_attack_follow_the_slopes_of_the_log_loss(torch):
    lab, model = reference(LAB), torch.nn.Linear(4, 3, bias=False).double()
    X, y, W = torch.rand(5, 4).double(), torch.arange(5) % 3, model.weight.detach().numpy().copy()

    def loss(X, W):
        return log_loss(y.numpy(), softmax(X @ W.T, axis=1))

    signs = np.sign(slopes(lambda X: loss(X, W), X.numpy()))
    assert_allclose(lab.fgsm(model, X, y, 0.2), np.clip(X.numpy() + 0.2 * signs, 0, 1))
    mean = lab.train_epoch(model, torch.optim.SGD(model.parameters(), lr=1), [(X, y)])
    assert_allclose(mean, loss(X.numpy(), W))
    assert_allclose(model.weight.detach(), W - slopes(lambda W: loss(X.numpy(), W), W), atol=1e-8)


def test_the_cnn_matches_scipy(torch):
    model, X = reference(LAB).make_cnn(20, 2, 3, 4).double(), torch.randn(1, 1, 20, 20).double()
    K1, b1, K2, b2, W, b = (p.detach().numpy() for p in model.parameters())
    maps = X[0].numpy()
    for kernels, biases in ((K1, b1), (K2, b2)):
        maps = np.array(
            [signal.correlate(maps, k, "valid")[0] + c for k, c in zip(kernels, biases)]
        )
        half = maps.shape[1] // 2
        maps = maps.reshape(-1, half, 2, half, 2).max(axis=(2, 4)).clip(0)
    assert_allclose(model(X)[0].detach(), W @ maps.ravel() + b)


def test_the_cnn_wins_with_an_eighth_of_the_parameters(torch):
    lab = solved(LAB)
    mlp, cnn = (sum(p.numel() for p in model.parameters()) for model in lab.models.values())
    assert round(mlp / cnn) == 8
    assert lab.history["CNN"][-1][1] > lab.history["MLP"][-1][1] + 0.01 > 0.91


def test_fgsm_fools_the_cnn_where_random_signs_do_not(torch):
    lab = solved(LAB)
    at = lab.sizes.index(0.2)
    assert lab.right["FGSM"][at] < 0.5 < 0.9 < lab.right["random signs"][at]
