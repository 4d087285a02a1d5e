"""The lexicons and the entailment model against their libraries, by CPU time on the same texts."""

import argparse
import time
import timeit

from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.timing import heading, row
from sentikappa.core.systems import no_progress
from sentikappa.systems.language_models import entailment, fetching
from sentikappa.systems.language_models.catalogue import SMALL_DEBERTA, ModelSource
from tests.support.shared import thesis_corpus
from tests.support.systems import build, questions


def cpu_seconds(work, repeat):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeat))


def lexicons(tweets, repeat):
    def rows_a_second(score, texts):
        return len(texts) / cpu_seconds(lambda: [*map(score, texts)], repeat)

    vader = SentimentIntensityAnalyzer()
    libraries = {"vader": vader.polarity_scores, "textblob": lambda text: TextBlob(text).polarity}
    reviews = list(thesis_corpus("amazon-4000").inputs.texts)
    heading("System", "Texts", "Rows a second", "Times the library's")
    for kind, texts in (("tweets", tweets), ("reviews", reviews)):
        for name, library in libraries.items():
            ours = rows_a_second(build(name).score, texts)
            row(name, kind, f"{ours:,.0f}", ours / rows_a_second(library, texts))


def encoder(tweets, repeat):
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    source, asked = ModelSource(SMALL_DEBERTA, ""), questions(tweets, "@jetblue")
    ours = entailment.EntailmentEncoder(source)
    rows = [entailment.statements(question, entailment.SENTIMENTS) for question in asked]
    pairs = [{"text": text, "text_pair": one} for text, *hypotheses in rows for one in hypotheses]
    folder = str(fetching.model_folder(source, fetching.SAFETENSORS))

    def library(dtype, batch_size=1, quantised=False):
        classify = pipeline("text-classification", folder, dtype=dtype)
        if quantised:
            torch.ao.quantization.quantize_dynamic(classify.model, {torch.nn.Linear}, inplace=True)
        by_length = sorted(pairs, key=lambda pair: len(classify.tokenizer(**pair).input_ids))
        return lambda count: classify(by_length[: count and 2 * count], batch_size=batch_size)

    ways = {
        "ours": lambda count: ours.log_odds(
            asked[:count], entailment.SENTIMENTS, None, no_progress
        ),
        "ours, with a shared pass": lambda count: ours.log_odds(
            asked[:count], entailment.SENTIMENTS, None, no_progress, shared_pass=True
        ),
        "`transformers`, float32 pipeline": library(torch.float32),
        "the same in sorted batches of 32": library(torch.float32, 32),
        "sorted batches, PyTorch's int8": library(torch.float32, 32, quantised=True),
    }
    if torch.ops.mkldnn._is_mkldnn_bf16_supported():
        ways["sorted batches, bfloat16"] = library(torch.bfloat16, 32)
    heading("Small entailment model", "CPU ms a hypothesis", "Times ours")
    seconds = {}
    for name, way in ways.items():
        way(2)
        seconds[name] = cpu_seconds(lambda way=way: way(None), repeat)
        row(name, 1000 * seconds[name] / len(pairs), seconds[name] / seconds["ours"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["lexicons", "encoder"])
    parser.add_argument("--texts", type=int, default=300, help="for the encoder")
    parser.add_argument("--repeat", type=int, default=3, help="take the best of so many")
    options = parser.parse_args()
    tweets = list(thesis_corpus("aerolinea-delta").inputs.texts)
    if options.only != "encoder":
        lexicons(tweets, options.repeat)
    if options.only != "lexicons":
        encoder(tweets[: options.texts], options.repeat)


if __name__ == "__main__":
    main()
