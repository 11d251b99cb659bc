"""Training against a plain NumPy loop, PyTorch and scikit-learn. Only training is timed: no loading, no scoring."""

import warnings
from statistics import median

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_info, threadpool_limits
from torch import nn

from tests.benchmarks.measurement import measure_seconds, print_result
from webapp.datasets.dataset import to_inputs, to_targets
from webapp.datasets.mnist import load_mnist
from webapp.network.optimizers import compute_schedule_factor
from webapp.training.architectures import initialize_network
from webapp.training.loop import train_model
from webapp.training.presets import PRESETS

SEEDS = range(5)
TARGET_ACCURACY = 0.97
EVALUATION_INTERVAL = 12_000
X, Y = to_inputs(load_mnist("train").images), load_mnist("train").labels.astype(np.int64)
TEST_X, TEST_Y = to_inputs(load_mnist("test").images), load_mnist("test").labels


def train_glassnet(preset, seed, **changes):
    scores = train_model(PRESETS[preset].with_values(seed=seed, **changes)).scores
    return scores["train_seconds"], scores["test_accuracy"]


def train_plain_loop(seed):
    rng = np.random.default_rng(seed)
    wih, who = rng.normal(0, 100**-0.5, (100, 784)), rng.normal(0, 10**-0.5, (10, 100))
    inputs, targets = X.astype(float)[..., None], to_targets(Y, 10).astype(float)[..., None]

    def sigmoid(sums):
        return 1 / (1 + np.exp(-sums))

    def run_epoch():
        for x, target in zip(inputs, targets, strict=True):
            hidden = sigmoid(np.dot(wih, x))
            output = sigmoid(np.dot(who, hidden))
            error = target - output
            hidden_error = np.dot(who.T, error)
            np.add(who, np.dot(0.3 * error * output * (1 - output), hidden.T), out=who)
            np.add(wih, np.dot(0.3 * hidden_error * hidden * (1 - hidden), x.T), out=wih)

    return measure_seconds(run_epoch), (sigmoid(who @ sigmoid(wih @ TEST_X.T)).argmax(axis=0) == TEST_Y).mean()


def train_to_target(learn, accuracy, seed):
    """A peer's clock stops at the first check that reaches the goal, which is generous: ours runs to its end."""
    rng, elapsed_seconds = np.random.default_rng(seed), 0
    for _ in range(30):
        for rows in rng.permutation(len(Y)).reshape(-1, EVALUATION_INTERVAL):
            elapsed_seconds += measure_seconds(lambda rows=rows: learn(rows))
            if accuracy() >= TARGET_ACCURACY:
                return elapsed_seconds, accuracy()
    return elapsed_seconds, accuracy()


def run_torch_steps(model, optimizer, inputs, rows, batch_size, after_step=lambda: None):
    labels = torch.from_numpy(Y)
    for batch_rows in torch.from_numpy(rows).split(batch_size):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(inputs[batch_rows]), labels[batch_rows]).backward()
        optimizer.step()
        after_step()


def measure_torch_accuracy(model, inputs):
    with torch.no_grad():
        return (model(torch.from_numpy(inputs)).argmax(1).numpy() == TEST_Y).mean()


def build_torch_network(seed):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(784, 100), nn.ReLU(), nn.Linear(100, 10))


def train_torch_adam(seed, learning_rate, batch_size):
    model = build_torch_network(seed)
    adam, inputs = torch.optim.Adam(model.parameters(), learning_rate), torch.from_numpy(X)
    return train_to_target(
        lambda rows: run_torch_steps(model, adam, inputs, rows, batch_size),
        lambda: measure_torch_accuracy(model, TEST_X),
        seed,
    )


def train_torch_sgd(seed):
    config, model, input_mean = PRESETS["quick"], build_torch_network(seed), X[:2000].mean(axis=0)
    for layer in model[::2]:
        nn.init.normal_(layer.weight, std=layer.in_features**-0.5)
    sgd, inputs = torch.optim.SGD(model.parameters(), config.optimizer.learning_rate), torch.from_numpy(X - input_mean)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        sgd, lambda step: compute_schedule_factor(step * config.optimizer.batch_size / len(Y))
    )
    rows = np.random.default_rng(seed).permutation(len(Y))
    elapsed_seconds = measure_seconds(
        lambda: run_torch_steps(model, sgd, inputs, rows, config.optimizer.batch_size, schedule.step)
    )
    return elapsed_seconds, measure_torch_accuracy(model, TEST_X - input_mean)


def train_scikit_learn(seed):
    model = MLPClassifier(random_state=seed)
    return train_to_target(
        lambda rows: model.partial_fit(X[rows], Y[rows], classes=np.arange(10)),
        lambda: model.score(TEST_X, TEST_Y),
        seed,
    )


def train_torch_convnet(seed, layout):
    torch.manual_seed(seed)
    plain = {
        "Unflatten": lambda: nn.Identity(),
        "MaxPool": lambda: nn.MaxPool2d(2),
        "ReLU": nn.ReLU,
        "Flatten": nn.Flatten,
    }
    layers = []
    for layer in initialize_network(PRESETS["convnet"], 10).layers[:-1]:
        if (name := type(layer).__name__) in plain:
            layers.append(plain[name]())
        else:
            shape = layer.weights.shape
            layers.append(nn.Linear(*shape) if name == "Dense" else nn.Conv2d(shape[2], shape[3], shape[0]))
    model = nn.Sequential(*layers).to(memory_format=layout)
    adam, inputs = torch.optim.AdamW(model.parameters(), 0.002), torch.from_numpy(X).reshape(-1, 1, 28, 28)
    elapsed_seconds = measure_seconds(
        lambda: run_torch_steps(model, adam, inputs, np.random.default_rng(seed).permutation(len(Y)), 128)
    )
    return elapsed_seconds, measure_torch_accuracy(model, TEST_X.reshape(-1, 1, 28, 28))


def compare_trainers(title, trainers, seeds=SEEDS):
    results = {name: [] for name in trainers}
    for seed in seeds:
        for name, trainer in trainers.items():
            results[name].append(trainer(seed))
    our_time = median(elapsed_seconds for elapsed_seconds, _ in results["Glassnet"])
    for name, runs in results.items():
        elapsed_seconds, accuracies = median(run[0] for run in runs), [run[1] for run in runs]
        timing = f"{elapsed_seconds:.2f} s ({elapsed_seconds / our_time:.2f}x ours)"
        print_result(f"{title}: {name}", f"{timing}, {median(accuracies):.2%}, worst {min(accuracies):.2%}")


def run(_):
    warnings.simplefilter("ignore")
    print_result("BLAS kernels", {pool.get("architecture") for pool in threadpool_info()} - {None})
    with threadpool_limits(torch.get_num_threads()):
        compare_trainers(
            "notebook-full",
            {"Glassnet": lambda seed: train_glassnet("notebook-full", seed), "plain loop": train_plain_loop},
        )
        quick = {
            "Glassnet": lambda seed: train_glassnet("quick", seed),
            "PyTorch, Adam 0.001, batch 64": lambda seed: train_torch_adam(seed, 0.001, 64),
            "PyTorch, Adam 0.005, batch 256": lambda seed: train_torch_adam(seed, 0.005, 256),
            "PyTorch, our recipe": train_torch_sgd,
            "scikit-learn's defaults": train_scikit_learn,
        }
        compare_trainers("quick, to 97%", quick)
        bare = {"passes": 1, "distortion": 0, "copies": 1, "letterforms": 0, "retraced": 0, "scribbles": 0}
        bare |= {"optimiser": "adamw", "rate": 0.002, "batch": 128, "hardest": 0, "consistency": 0}
        convnets = {
            "Glassnet": lambda seed: train_glassnet("convnet", seed, **bare),
            "PyTorch": lambda seed: train_torch_convnet(seed, torch.contiguous_format),
            "PyTorch, channels last": lambda seed: train_torch_convnet(seed, torch.channels_last),
        }
        compare_trainers("one convnet pass over MNIST", convnets, seeds=range(3))
