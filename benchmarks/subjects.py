"""Print the seconds that `about` takes on a loaded store, in any release: STORE SUBJECT..."""

import sys
import time

import trustprop

community, seconds = trustprop.load(sys.argv[1]), []
for _ in range(3):  # the first rounds load and invert the index
    start = time.perf_counter()
    assert all(trustprop.experts(community, about=each).height for each in sys.argv[2:])
    seconds.append(time.perf_counter() - start)
print(seconds[-1])
