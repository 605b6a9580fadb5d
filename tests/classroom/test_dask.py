"""`executor=` on a real cluster, whose workers are other processes."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

from betahat import grade


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_worker_that_is_killed_midway_changes_no_mark(homework, example, folder, tmp_path):
    sources = sorted((example / "submissions").iterdir())
    path = folder({f"{copy}-{own.name}": own.read_bytes() for copy in range(6) for own in sources})
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        before = set(client.run(os.getpid).values())

        def kill(done, total):
            if done == 5:
                os.kill(min(before), signal.SIGKILL)

        book = grade(homework, path, tmp_path / "dask", executor=client.get_executor(), progress=kill)
        assert min(before) not in client.run(os.getpid).values()
    assert book.students == grade(homework, path, workers=2).students
    assert len(list((tmp_path / "dask" / "feedback").iterdir())) == 30
