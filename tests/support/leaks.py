"""Secrets, made when a test runs, so that no file here holds anything like one."""

import random
import string


def noise(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def token(seed=0):
    return "_".join(["ghp", noise(36, seed)])
