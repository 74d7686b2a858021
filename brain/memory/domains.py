"""Which part of a company's work a memory belongs to."""

from brain.episodes.speech import phrases

GENERAL = "general"

_VOCABULARIES = {
    "security": r"secrets?|credentials?|passwords?|encrypt\w*|vulnerab\w+|security|auth\w*|tls|ssl|certificates?|breach",
    "legal": r"legal|contracts?|licen[cs]\w+|complian\w+|gdpr|regulat\w+|lawsuits?|counsel|liabilit\w+|nda",
    "finance": r"budgets?|costs?|prices?|pricing|revenue|invoic\w+|profits?|euros?|dollars?|tax\w*|refunds?|expenses?"
    r"|payments?|margins?|spend\w*|reimburs\w+",
    "people": r"hir(?:e|es|ing)|employees?|staff|salar\w+|payroll|leave|onboarding|interviews?|supervisors?|vacation",
    "sales": r"sales|marketing|campaigns?|deals?|discounts?|prospects?|renewals?|markets?|brand\w*",
    "engineering": r"code|tests?|api|servers?|databases?|deploy\w*|commits?|branch\w*|bugs?|errors?|flags?|pr|ci|cli|http"
    r"|repo\w*|git\w*|migrat\w+|config\w*|schemas?|queues?|clusters?|postgres\w*|kafka|redis|aws|dns|terraform|backfill",
    "product": r"design\w*|features?|users?|customers?|prototypes?|interface|roadmap|products?|buttons?|launch\w*",
    "operations": r"vendors?|suppliers?|office|shipping|warehouse|on-call|outages?|incidents?|inventory|travel",
}
_PATTERNS = {domain: phrases(words) for domain, words in _VOCABULARIES.items()}


def domain_of(*texts: str) -> str:
    """Judged from the first text that gives any sign, so pass the statement before its surroundings."""
    for text in texts:
        counts = {domain: len(pattern.findall(text)) for domain, pattern in _PATTERNS.items()}
        if any(counts.values()):
            return max(counts, key=counts.__getitem__)
    return GENERAL
