"""The built wheel, away from the checkout."""

import subprocess
import sys
from pathlib import Path

from tests.support.calls import experiment, upload
from tests.support.service import Service

CHECKOUT = Path(__file__).parents[1]


def test_the_wheel_alone_does_the_main_job(tmp_path):
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, site, CHECKOUT], check=True)
    # Compiling the kernels again would take most of this test's time.
    service = Service(
        tmp_path, command=site / "bin" / "sentikappa", PYTHONPATH=site, NUMBA_DISABLE_JIT=1
    ).start()
    try:
        dataset = upload(service.client)
        results = experiment(service.client, dataset, systems=["calibrated", "vader"])
        pages = ["/", "/docs", f"/experiments/{results['experiment_id']}/report"]
        assert [service.client.get(page).status_code for page in pages] == [200] * 3
    finally:
        service.kill()
    assert results["verdict"]["decision"] == "undecided"
    assert (site / "app" / "migrations" / "env.py").exists()
