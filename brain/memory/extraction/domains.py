"""Which part of a company's work a memory belongs to."""

import re

from brain.claims.patterns import phrases

GENERAL = "general"

_VOCABULARIES = {
    "security": r"secrets?|credentials?|passwords?|encrypt\w*|vulnerab\w+|security|auth\w*|tls|ssl"
    r"|certificates?|breach",
    "legal": r"legal|contracts?|licen[cs]\w+|complian\w+|gdpr|regulat\w+|lawsuits?|counsel|liabilit\w+|nda",
    "finance": r"budgets?|costs?|prices?|pricing|revenue|invoic\w+|profits?|euros?|dollars?|tax\w*|refunds?|expenses?"
    r"|payments?|margins?|spend\w*|reimburs\w+",
    "people": r"hir(?:e|es|ing)|employees?|staff|salar\w+|payroll|leave|onboarding|interviews?|supervisors?|vacation",
    "sales": r"sales|marketing|campaigns?|deals?|discounts?|prospects?|renewals?|markets?|brand\w*",
    "engineering": r"code|tests?|api|servers?|databases?|deploy\w*|commits?|branch\w*|bugs?|errors?|flags?|pr"
    r"|ci|cli|http"
    r"|repo\w*|git\w*|migrat\w+|config\w*|schemas?|queues?|clusters?|postgres\w*|kafka|redis|aws|dns|terraform"
    r"|backfill|memory",
    "product": r"design\w*|features?|users?|customers?|prototypes?|interface|roadmap|products?|buttons?|launch\w*",
    "operations": r"vendors?|suppliers?|office|shipping|warehouse|on-call|outages?|incidents?|inventory|travel",
}
_CODE = re.compile(r"\b[a-z]+[A-Z]\w|\w_\w|\w\(\)| --[a-z]|\w/\w+\.\w")
_PATTERNS = {domain: phrases(words) for domain, words in _VOCABULARIES.items()}


def domain_of(statement: str, *surroundings: str) -> str:
    """A word of the statement counts for three of its surroundings, and a name from code is a word of engineering."""
    text = " ".join([statement] * 3 + [context[:2000] for context in surroundings])
    counts = {domain: len(pattern.findall(text)) for domain, pattern in _PATTERNS.items()}
    counts["engineering"] += len(_CODE.findall(text))
    return max(counts, key=counts.__getitem__) if any(counts.values()) else GENERAL
