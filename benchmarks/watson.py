"""An experiment on the stand-in Watson, against a loop that asks the SDK one text at a time.

The stand-in takes 100 ms a call, and the rate limit is 150 a second.
"""

import sys
import time

from ibm_cloud_sdk_core.authenticators import IAMAuthenticator
from ibm_watson import NaturalLanguageUnderstandingV1

from benchmarks.service import running_service
from sentikappa.systems.remote.watson_client import API_VERSION
from tests.support.calls import experiment, upload
from tests.support.stand_ins import WatsonStandIn, label_of

ROWS = 1_500
LOOP_ROWS = 100
RATE = 150
GOAL = 10


def loop_seconds(watson: WatsonStandIn, texts: list[str]) -> float:
    authenticator = IAMAuthenticator(watson.key, url=watson.url)
    authenticator.token_manager.get_token()
    sdk = NaturalLanguageUnderstandingV1(API_VERSION, authenticator, service_name="benchmark")
    sdk.set_service_url(watson.url)
    started = time.perf_counter()
    for text in texts:
        sdk.analyze({"sentiment": {"targets": ["acme"]}}, text=text, language="en")
    return time.perf_counter() - started


def main() -> None:
    texts = [f"comment {number} about acme" for number in range(ROWS)]
    with WatsonStandIn(delay=0.1) as watson:
        loop_rate = LOOP_ROWS / loop_seconds(watson, texts[:LOOP_ROWS])
        print(f"one by one: {loop_rate:.1f} rows a second, over {LOOP_ROWS} rows")
        with running_service(**watson.environment | {"SENTIKAPPA_WATSON_RATE": RATE}) as service:
            client = service.client
            dataset = upload(client, [(text, label_of(text)) for text in texts], target="acme")
            # The worker's start is no part of an experiment.
            experiment(client, dataset, systems=["vader"])
            runs = []
            for name in ("first run", "second run"):
                watson.reset()
                started = time.perf_counter()
                experiment(client, dataset, systems=["watson"])
                seconds = time.perf_counter() - started
                runs.append((ROWS / seconds, [call.time for call in watson.calls]))
                print(f"{name}: {ROWS} rows in {seconds:.2f} s, {len(watson.calls)} calls")
    (rate, arrivals), (_, repeated) = runs
    busiest = max(sum(start <= other < start + 1 for other in arrivals) for start in arrivals)
    print(f"busiest second: {busiest} calls, at a limit of {RATE}")
    print(f"{rate:.0f} rows a second: {rate / loop_rate:.1f}x the loop (goal: {GOAL}x)")
    sys.exit(rate < GOAL * loop_rate or bool(repeated))


if __name__ == "__main__":
    main()
