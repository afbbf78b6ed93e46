"""A snapshot as one file: a zip of NumPy arrays, one of which is JSON. Nothing is pickled."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa

from ...environments import Counts, InputError, Network
from ...environments.files import FeatureTable
from ...environments.kinds.cascade import Cascade
from ...environments.logs.log import Log
from ...environments.weights import Weights
from .campaign import Campaign, Clock
from .session import Snapshot

FORMAT_VERSION = 1
_HEADER = "adcascade_live_policy"
_GRAPH = ("offsets", "followers", "influencers")
_FEATURES = {"ad_features": "ad", "user_features": "user"}


def save(path: Path, policy: Any, snapshot: Snapshot) -> None:
    """The file is replaced only once the new one is whole and on disk."""
    path = path.resolve()
    try:
        if path.exists() and not _may_replace(path):
            raise InputError(f"{path} is not a saved policy, so it is kept; choose another name")
        handle, name = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
        try:
            with open(handle, "wb") as file:
                _write(file, policy, snapshot)
                file.flush()
                os.fsync(handle)
            if path.exists():
                shutil.copymode(path, name)
            os.replace(name, path)
            _flush_folder(path.parent)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot save to {path}: {error.strerror}; mend that") from error


def load(path: Path) -> tuple[Any, Snapshot]:
    """What `save` was given."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            if ZipFile(file).testzip():
                raise BadZipFile
            header = json.loads(arrays[_HEADER].tobytes())
            if header["format_version"] != FORMAT_VERSION:
                raise InputError(
                    f"{path} is in format {header['format_version']}, and this adcascade reads "
                    f"format {FORMAT_VERSION}; upgrade adcascade"
                )
            return header["policy"], _snapshot(str(path), header, arrays)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    except (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not a saved policy") from error


def _flush_folder(folder: Path) -> None:
    """So that the new name outlives a power cut, where the system lets a folder be opened."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _may_replace(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return f"{_HEADER}.npy" in archive.namelist()
    except BadZipFile:
        return not path.stat().st_size


def _write(file: IO[bytes], policy: Any, snapshot: Snapshot) -> None:
    campaign, log, graph = snapshot.campaign, snapshot.log, snapshot.campaign.graph
    header = {
        "format_version": FORMAT_VERSION,
        "policy": policy,
        "seed": snapshot.seed,
        "clock": snapshot.clock._asdict(),
        "epochs": campaign.epochs,
        "decisions_per_epoch": campaign.decisions_per_epoch,
        "cascade": campaign.cascade.as_table(),
        "users": log.users.to_pylist(),  # Those of the graph come first.
        "ads": log.ads,
        "ads_shown": campaign.ads,
    }
    arrays: dict[str, Any] = log.counts._asdict() | {name: getattr(graph, name) for name in _GRAPH}
    if weighting := graph.weighting:
        header["weights"] = {k: v for k, v in vars(weighting).items() if k != "values"}
        arrays |= {} if weighting.values is None else {"weights": weighting.values}
    for key in _FEATURES:
        if table := getattr(campaign, key):
            header[key] = {"names": table.names.to_pylist(), "columns": table.columns}
            arrays[key] = table.values
    arrays[_HEADER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(file, **arrays)


def _snapshot(source: str, header: dict[str, Any], arrays: Any) -> Snapshot:
    offsets, followers, influencers = (arrays[name] for name in _GRAPH)
    graph = Network(header["users"][: len(offsets) - 1], offsets, followers, influencers)
    if "weights" in header:
        values = None if header["weights"]["fault"] else arrays["weights"]
        graph = replace(graph, weighting=Weights(values=values, **header["weights"]))
    ad_features, user_features = (
        FeatureTable(source, subject, pa.array(about["names"]), (*about["columns"],), arrays[key])
        if (about := header.get(key))
        else None
        for key, subject in _FEATURES.items()
    )
    campaign = Campaign(
        tuple(header["ads_shown"]),
        graph,
        ad_features,
        user_features,
        Cascade(**header["cascade"]),
        header["epochs"],
        header["decisions_per_epoch"],
    )
    counts = Counts(*(arrays[name] for name in Counts._fields))
    log = Log(source, pa.array(header["users"], pa.string()), tuple(header["ads"]), counts)
    return Snapshot(campaign, log, Clock(**header["clock"]), header["seed"])
