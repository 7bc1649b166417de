"""Takes raw text to a few steps of training, through three computed columns and a correction.

The text is Python's language reference, which comes with Python. The tokenizer is trained on it, so nothing is
downloaded. It needs the packages `tokenizers` and `torch`.

Usage: python pipeline.py ROOT_OR_ADDRESS
"""

import hashlib
import itertools
import sys
from collections.abc import Iterator
from pydoc_data.topics import topics

import pyarrow as pa
import torch
from tokenizers import ByteLevelBPETokenizer

import sarissa

VOCABULARY = 1000
STEPS = 20


def paragraphs() -> Iterator[dict[str, int | str]]:
    ids = itertools.count()
    for topic, page in sorted(topics.items()):
        for text in page.split("\n\n"):
            yield {"id": next(ids), "topic": topic, "text": text}


def train_tokenizer(docs: sarissa.Table) -> ByteLevelBPETokenizer:
    texts = docs.sample(2000, ["clean"], seed=1)["clean"].to_pylist()
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(texts, vocab_size=VOCABULARY, show_progress=False)
    return tokenizer


def train_model(docs: sarissa.Table, version: str) -> list[float]:
    """Teaches a small model to guess each token from the one before it, and returns the loss of each step."""
    torch.manual_seed(1)
    model = torch.nn.Sequential(torch.nn.Embedding(VOCABULARY, 32), torch.nn.Linear(32, VOCABULARY))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    loader = docs.loader(["tokens"], batch_size=32, seed=1, version=version, where="token_count BETWEEN 16 AND 256")
    losses = []
    for batch in itertools.islice(loader.to_torch(), STEPS):
        given = torch.cat([tokens[:-1] for tokens in batch["tokens"]]).long()
        wanted = torch.cat([tokens[1:] for tokens in batch["tokens"]]).long()
        loss = torch.nn.functional.cross_entropy(model(given), wanted)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def main(uri: str) -> None:
    with sarissa.connect(uri) as connection:
        if "pipeline" in connection.tables():
            sys.exit(f"{uri} already has a table named 'pipeline'. Drop it, or give another directory.")
        docs = connection.create_table("pipeline", paragraphs(), rows_per_fragment=1000)
        print(f"Loaded {docs.count():,} paragraphs.")

        docs.backfill({"clean": r"trim(regexp_replace(text, '\s+', ' ', 'g'))"})
        tokenizer = train_tokenizer(docs)

        def tokenize(batch: pa.RecordBatch) -> list[list[int]]:
            return [encoding.ids for encoding in tokenizer.encode_batch(batch["clean"].to_pylist())]

        # The function's fingerprint cannot see the tokenizer's vocabulary, so the description names it.
        description = f"BPE {hashlib.sha256(tokenizer.to_str().encode()).hexdigest()[:12]}"
        docs.backfill(pa.field("tokens", pa.list_(pa.int32())), tokenize, inputs=["clean"], description=description)
        docs.backfill({"token_count": "len(tokens)"})

        # The second correction only adds a space, which the cleaning removes. So that row is not tokenized again.
        docs.update({"text": "'This paragraph has been corrected.'"}, where="id = 7")
        docs.update({"text": "text || ' '"}, where="id = 8")
        for column, result in docs.refresh({"tokens": tokenize}).items():
            print(f"Rows of {column} computed again: {result.computed_rows}.")

        docs.tag("train-1")
        losses = train_model(docs, "train-1")
        print(f"In {len(losses)} steps, the loss went from {losses[0]:.2f} to {losses[-1]:.2f}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python pipeline.py ROOT_OR_ADDRESS")
    main(sys.argv[1])
