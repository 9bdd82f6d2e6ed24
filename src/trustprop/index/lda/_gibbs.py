"""Kernels of the Labeled LDA sampler.

Tokens are kept in order of word, so one word's counts fit in a scratch row and no table of
words × topics exists. Within a word they are in order of lane; the last lane holds the tokens
of documents with one label, which are never sampled. Within a lane they are in order of their
number of labels, which helps branch prediction in the loops over labels.

`state` holds, for each document, its number of labels and then a (topic, count) pair for each.
A token names its document by that record's position.

`elsewhere` is (starts, topics, counts): each word's counts in documents that another chain holds.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from trustprop.base.arrays import Floats, Ints
from trustprop.base.compiled import kernel

_AHEAD = np.uint64(12)  # how many tokens ahead a document's counts are prefetched


def _prefetching(typing: Any, array: Any, place: Any) -> Any:
    """Have the processor load a cell that will soon be written."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cells = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(cells, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (1, 3, 1)]  # to write, keep near, data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(function, [address, *flags])

    return types.void(array, types.int64), emit


_prefetch: Any = extending.intrinsic(_prefetching)


@kernel
def _next(random: np.uint64) -> np.uint64:
    """One step of a linear congruential generator, with the constants of Knuth's MMIX."""
    return random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def _uniform(random: np.uint64) -> np.float32:
    """The top 24 bits as a number in [0, 1)."""
    return np.float32(np.int32(random >> np.uint64(40))) * np.float32(2.0**-24)


@kernel
def count_runs(starts: Ints, words: Ints, lane_of_post: Ints, sizes: Ints) -> None:
    """Fill `sizes`, words × lanes, with the number of tokens."""
    for post in range(len(lane_of_post)):
        for token in range(starts[post], starts[post + 1]):
            sizes[words[token], lane_of_post[post]] += 1


@kernel
def deal(
    posts: Ints,
    starts: Ints,
    words: Ints,
    lane_of_post: Ints,
    record_of_post: Ints,
    cursors: Ints,
    random: np.uint64,
    state: Ints,
    records: Ints,
    topics: Ints,
    totals: Ints,
) -> None:
    """Group the tokens by word and lane, and give each a random label of its document."""
    for post in posts:
        record = record_of_post[post]
        for token in range(starts[post], starts[post + 1]):
            random = _next(random)
            # The generator's low bits are poor, so use the high ones.
            slot = record + 1 + 2 * int((random >> np.uint64(33)) % np.uint64(state[record]))
            place = cursors[words[token], lane_of_post[post]]
            cursors[words[token], lane_of_post[post]] += 1
            records[place] = record
            topics[place] = state[slot]
            state[slot + 1] += 1
            totals[state[slot]] += 1


@kernel
def sweep(
    bounds: Ints,
    first_word: int,
    last_word: int,
    lane: int,
    random: np.uint64,
    state: Ints,
    records: Ints,
    topics: Ints,
    totals: Ints,
    elsewhere: tuple[Ints, Ints, Ints],
    alpha: np.float32,
    beta: np.float32,
    most_labels: int,
) -> None:
    """Sample one lane's tokens of these words by equation 1.

    The document's denominator is the same for every topic, so it is left out.
    Lane l of word w is `bounds[w, l]` to `bounds[w, l + 1]`.
    """
    other_starts, other_topics, other_counts = elsewhere
    smoothing = np.float32(len(bounds) * beta)
    in_word = np.zeros(len(totals), np.int32)
    cumulative = np.empty(most_labels, np.float32)
    for word in range(first_word, last_word):
        if bounds[word, lane] == bounds[word, lane + 1]:
            continue
        everywhere = topics[bounds[word, 0] : bounds[word, -1]]
        for topic in everywhere:
            in_word[np.uint32(topic)] += 1
        for cell in range(other_starts[word], other_starts[word + 1]):
            in_word[other_topics[cell]] += other_counts[cell]
        for token in range(np.uint64(bounds[word, lane]), np.uint64(bounds[word, lane + 1])):
            # Unsigned indices spare Numba its check for negative ones.
            record = np.uint64(records[token])
            _prefetch(state, records[min(token + _AHEAD, np.uint64(len(records) - 1))])
            labels = np.uint64(state[record])
            old = np.uint32(topics[token])
            old_slot = np.uint64(0)
            total = np.float32(0)
            for label in range(labels):
                slot = record + np.uint64(1) + np.uint64(2) * label
                topic = np.uint32(state[slot])
                own = np.int32(topic == old)
                old_slot = slot if own else old_slot
                total += (
                    (np.float32(in_word[topic] - own) + beta)
                    * (np.float32(state[slot + np.uint64(1)] - own) + alpha)
                    / (np.float32(totals[topic] - own) + smoothing)
                )
                cumulative[label] = total
            random = _next(random)
            threshold = _uniform(random) * total
            slot = record + np.uint64(1)
            for label in range(labels - np.uint64(1)):
                slot += np.uint64(2) * np.uint64(cumulative[label] <= threshold)
            new = np.uint32(state[slot])
            if new == old:  # the usual case; with no write, the next token need not wait
                continue
            topics[token] = new
            state[old_slot + np.uint64(1)] -= 1
            state[slot + np.uint64(1)] += 1
            in_word[old] -= 1
            in_word[new] += 1
            totals[old] -= 1
            totals[new] += 1
        if len(everywhere) > len(in_word):
            in_word[:] = 0
        else:
            for topic in everywhere:
                in_word[np.uint32(topic)] = 0
            for cell in range(other_starts[word], other_starts[word + 1]):
                in_word[other_topics[cell]] = 0


@kernel
def commonest(
    bounds: Ints,
    topics: Ints,
    elsewhere: tuple[Ints, Ints, Ints],
    best_words: Ints,
    best_counts: Floats,
) -> None:
    """Fill each topic's row with its commonest words and their counts, in falling order."""
    other_starts, other_topics, other_counts = elsewhere
    in_word = np.zeros(len(best_words), np.int32)
    for word in range(len(bounds)):
        everywhere = topics[bounds[word, 0] : bounds[word, -1]]
        for topic in everywhere:
            in_word[topic] += 1
        others = other_topics[other_starts[word] : other_starts[word + 1]]
        for cell, topic in enumerate(others):
            in_word[topic] += other_counts[other_starts[word] + cell]
        for seen in range(len(everywhere) + len(others)):
            topic = everywhere[seen] if seen < len(everywhere) else others[seen - len(everywhere)]
            count, in_word[topic] = in_word[topic], 0
            place = best_words.shape[1] - 1
            if count <= best_counts[topic, place]:
                continue
            while place and best_counts[topic, place - 1] < count:
                best_counts[topic, place] = best_counts[topic, place - 1]
                best_words[topic, place] = best_words[topic, place - 1]
                place -= 1
            best_counts[topic, place] = count
            best_words[topic, place] = word
