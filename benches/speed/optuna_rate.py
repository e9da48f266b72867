"""Prints how many trials that do nothing Optuna runs a second, in `memory` or over `grpc`.

Both are its fastest way: random draws, no log, and behind gRPC a storage that syncs nothing.
"""

import multiprocessing
import os
import socket
import sys
import time
import warnings

import optuna
from optuna.storages import GrpcStorageProxy, InMemoryStorage, run_grpc_proxy_server

HOST = "127.0.0.1"


def optimize(study: optuna.Study, trials: int) -> None:
    study.optimize(lambda trial: 0, n_trials=trials)


def in_memory(trials: int) -> float:
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler())
    began = time.perf_counter()
    optimize(study, trials)
    return trials / (time.perf_counter() - began)


def serve(port: int) -> None:
    run_grpc_proxy_server(InMemoryStorage(), host=HOST, port=port)


def join(port: int, trials: int) -> None:
    storage = GrpcStorageProxy(host=HOST, port=port)
    storage.wait_server_ready(timeout=30)
    sampler = optuna.samplers.RandomSampler()
    study = optuna.create_study(
        storage=storage, sampler=sampler, study_name="nothing", load_if_exists=True
    )
    optimize(study, trials)


def over_grpc(trials: int) -> float:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    server = multiprocessing.Process(target=serve, args=[port], daemon=True)
    server.start()
    clients = os.cpu_count() or 1
    with multiprocessing.Pool(clients) as pool:
        pool.starmap(join, [(port, 1)] * clients)
        began = time.perf_counter()
        pool.starmap(join, [(port, trials // clients)] * clients)
        return trials / (time.perf_counter() - began)


if __name__ == "__main__":
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print({"memory": in_memory, "grpc": over_grpc}[sys.argv[1]](5000))
