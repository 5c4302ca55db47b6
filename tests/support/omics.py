"""Simulated studies for the pathway and prognostic trainers, and ways to edit their files."""
import csv
import json
import shlex
import shutil

from tests.support.programs import oncorisk


def read_rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def write_rows(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter="\t" if path.suffix == ".tsv" else ",")
        writer.writeheader()
        writer.writerows(rows)


class Study:
    """A folder from `oncorisk simulate`, with the command that it printed."""

    def __init__(self, folder, words):
        self.folder, self.words = folder, words

    @classmethod
    def simulate(cls, trainer, folder, *options):
        printed = oncorisk("simulate", trainer, folder, *options).stdout
        return cls(folder, shlex.split(printed)[1:-2])

    def copy(self, folder):
        return Study(shutil.copytree(self.folder, folder / "copy"), list(self.words))

    def rows(self, name):
        return read_rows(self.folder / name)

    def edit(self, name, change):
        """`change` gives each row's new cells."""
        write_rows(self.folder / name, [{**row, **change(row)} for row in self.rows(name)])

    def arguments(self, *options):
        words = [str(word) for word in (*self.words, *options)]
        return [self.folder / word if (self.folder / word).is_file() else word for word in words]

    def train(self, *options):
        return json.loads(oncorisk(*self.arguments(*options)).stdout)

    def refusal(self, *options):
        done = oncorisk(*self.arguments(*options), status=1)
        assert not done.stdout
        return done.stderr
