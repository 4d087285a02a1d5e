"""The installed package, away from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.calls import experiment, upload
from tests.support.service import Service

CHECKOUT = Path(__file__).parents[1]

LIBRARY = """
import sys, sentikappa
assert sentikappa.__file__.startswith(sys.argv[1])
examples = f"{sys.argv[1]}/sentikappa_service/example_files"
sentikappa.compare(f"{examples}/bus-comments.csv", systems=["calibrated"]).save_report("a.html")
shares = sentikappa.shares(
    f"{examples}/grocery-feedback.csv", labelled_at_random=True, system="calibrated"
)
shares.save_report("b.html")
"""


@pytest.mark.parametrize("source", [CHECKOUT, f"git+{CHECKOUT.as_uri()}"], ids=["wheel", "git"])
def test_the_library_and_the_service_do_the_main_job(tmp_path, source):
    if source != CHECKOUT and not (CHECKOUT / ".git").exists():
        pytest.skip("this is no git checkout")
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, site, source], check=True)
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
    packages = {path.name for path in site.iterdir() if not path.name.endswith(".dist-info")}
    assert packages == {"bin", "sentikappa", "sentikappa_service"}
    script = [sys.executable, "-c", LIBRARY, site]
    subprocess.run(script, cwd=tmp_path, env=service.environment, check=True)
    assert (tmp_path / "a.html").exists() and (tmp_path / "b.html").exists()
