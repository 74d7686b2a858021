"""An install without the extra `s3`."""

import subprocess
import sys

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["s3fs", "aiobotocore", "botocore"]))

import brain.api.server
from brain.addresses import find_source, resolve
from connectors.sources.errors import Unreachable

uri = resolve("s3://docs/handbook.md")
try:
    find_source(uri).check()
except Unreachable as error:
    print(error)
"""


def test_the_server_loads_and_a_bucket_is_unreachable_with_the_step_that_mends_it():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_THE_EXTRA], text=True)
    assert "pip install 'company-brain[s3]'" in printed
