"""Leave out the examples of `rocline.torch` where its extra is not installed, except in CI."""

import os
from importlib.util import find_spec

if not (find_spec("torchmetrics") or os.environ.get("CI")):
    collect_ignore = ["src/rocline/torch.py"]
