"""Mixed data from random causal graphs with hidden confounders, and what is true of them."""
import json
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tests.support.programs import oncorisk

OUTCOME = "outcome"


def ancestors(parents, nodes):
    found, queue = set(), list(nodes)
    while queue:
        if (node := queue.pop()) not in found:
            found.add(node)
            queue += parents[node]
    return found


def connected(parents, a, b, given):
    """d-connection, as a path in the moral graph of the ancestors (Lauritzen)."""
    families = [{node, *parents[node]} - given for node in ancestors(parents, {a, b, *given})]
    reached, size = {a}, 0
    while len(reached) > size:
        size = len(reached)
        reached.update(*(family for family in families if family & reached))
    return b in reached


@dataclass
class World:
    parents: dict
    columns: dict  # of the variables that are not hidden

    def edges(self):
        """No set separates two variables unless their observed ancestors do (Richardson)."""
        seen = set(self.columns)
        return {
            frozenset((a, b))
            for a, b in combinations(seen, 2)
            if connected(self.parents, a, b, ancestors(self.parents, {a, b}) & seen - {a, b})
        }

    def blanket(self):
        others = set(self.columns) - {OUTCOME}
        return {name for name in others if connected(self.parents, OUTCOME, name, others - {name})}

    def save(self, path):
        rows = [list(self.columns), *zip(*self.columns.values())]
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return path


def random_parents(random, variables):
    """1.2 edges for each variable, and for every ten a hidden cause of two of them."""
    names = [f"v{i:03}" for i in random.permutation(variables)]
    pairs = list(combinations(range(variables), 2))
    chosen = [pairs[i] for i in random.choice(len(pairs), round(1.2 * variables), replace=False)]
    degrees = np.bincount(np.ravel(chosen), minlength=variables)
    names[random.choice(np.flatnonzero(degrees >= 2))] = OUTCOME
    parents = {f"hidden{i}": [] for i in range(variables // 10)}
    hidden = list(parents)
    parents.update({name: [names[a] for a, b in chosen if names[b] == name] for name in names})
    for cause in hidden:
        for name in random.choice(names, 2, replace=False):
            parents[name].append(cause)
    return parents


def simulate(seed, variables=30, rows=1000, effect=1.0):
    """Half are numbers, linear in their parents with unit noise; half have two or three classes,
    with log-odds linear in them. A standard deviation of a parent adds 0.5 to 1 to a number, or
    twice that to the log-odds, whose own noise is about twice as wide."""
    random = np.random.default_rng(seed)
    parents, signals, columns = random_parents(random, variables), {}, {}
    for name, causes in parents.items():
        classes = 0 if name.startswith("hidden") else random.choice([0, 0, 2, 3])
        classes = 2 if name == OUTCOME else classes
        drive = np.zeros(rows)
        for cause in causes:
            drive += effect * random.choice([-1, 1]) * random.uniform(0.5, 1) * signals[cause]
        if classes:
            odds = np.outer(2 * drive, np.linspace(0, 1, classes))
            value = np.argmax(odds + random.gumbel(size=odds.shape), axis=1)
            cells = value if classes == 2 else np.array(["a", "b", "c"])[value]
        else:
            value = cells = np.round(drive + random.normal(size=rows), 4)
        signals[name] = (value - value.mean()) / value.std()
        if not name.startswith("hidden"):
            columns[name] = cells.tolist()
    return World(parents, columns)


def train(path, *options, outcome=OUTCOME):
    return json.loads(oncorisk("train", "causal", path, "--outcome", outcome, *options).stdout)


def graph_of(artefact):
    return artefact["about"]["training"]["graph"]


def predictors_of(artefact):
    return set(artefact["about"]["training"]["settings"]["predictors"])


def edges_of(artefact):
    return {frozenset((edge["from"], edge["to"])) for edge in graph_of(artefact)["edges"]}


def recovery(folder, seeds):
    """The mean adjacency precision and recall, and the blanket's F1, over some worlds."""
    scores = []
    for seed in seeds:
        world = simulate(seed)
        artefact = train(world.save(folder / "world.csv"), "--folds", 0)
        found, edges = edges_of(artefact), world.edges()
        chosen, blanket = predictors_of(artefact), world.blanket()
        f1 = 2 * len(chosen & blanket) / (len(chosen) + len(blanket))
        scores.append((len(found & edges) / len(found), len(found & edges) / len(edges), f1))
    return np.mean(scores, axis=0)
