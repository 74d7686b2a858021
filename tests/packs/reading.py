import re


def outside_fences(text):
    return re.sub(r"(?ms)^(`{3,})\n.*?^\1$", "", text)
