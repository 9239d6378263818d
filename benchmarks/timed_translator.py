"""The other end of `releases.py`, which must run with every release.

A line in is a list of calls. A line out has their translations, and the seconds that they took.
"""

import json
import sys
import time

from latentmt import Translator

translator = Translator(cache=0, **json.loads(sys.argv[1]))
for calls in map(json.loads, sys.stdin):
    started = time.process_time()
    outputs = [output for call in calls for output in translator.translate(call)]
    print(json.dumps([outputs, time.process_time() - started]), flush=True)
