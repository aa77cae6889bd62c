"""A linear-chain CRF (Lafferty et al., 2001) over IOBES tags, with a mask of allowed tags.

Sequences are stored end to end, and every function takes the same arrays:

- `scores`, [words, tags]: the score of each tag for each word.
- `transitions`, [tags + 1, tags + 1]: the score of going from the row's tag to the column's, or
  -inf if that is forbidden. The last row is the start of a sequence, the last column its end.
- `offsets`, [sequences + 1]: where the sequences begin. An empty one has one path, of score zero.
- `allowed`, [words, tags], optional: only paths through allowed tags count.

They raise `ValueError` if a sequence has no path. numba is imported by the first call.
"""

from hintner.crf.inference import Posterior, forward_backward, span_probabilities, viterbi
from hintner.crf.scheme import BEGIN, END, INSIDE, OUTSIDE, SINGLE, TagScheme

__all__ = [
    "BEGIN",
    "END",
    "INSIDE",
    "OUTSIDE",
    "SINGLE",
    "Posterior",
    "TagScheme",
    "forward_backward",
    "span_probabilities",
    "viterbi",
]
