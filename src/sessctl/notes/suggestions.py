"""The type, tags and summary that a note's text suggests."""

import re

from sessctl.base.text import clip, squeeze

_MOST_READ_CHARACTERS = 100_000
_MOST_TAGS = 5
_TITLE_WEIGHT = 5
_SUMMARY_LENGTH = 200

# English words are whole, or stems where they end in \w*. Chinese has no word boundaries.
_TYPES = {
    "development": r"implement\w*|add(?:ed|s)?|creat(?:e|ed)|build|feature|refactor\w*|实现|开发|新增|添加|重构|功能",
    "debug": r"fix\w*|bugs?|debug\w*|errors?|crash\w*|traceback|exception|root cause|flaky|regression"
    r"|修复|调试|报错|错误|排查|崩溃|异常|故障",
    "config": r"config\w*|set ?up|settings?|install\w*|deploy\w*|environment|dotfiles|配置|安装|部署|环境|设置",
    "analysis": r"analy[sz]\w*|review\w*|compar\w*|investigat\w*|research\w*|evaluat\w*|trade-?offs?|audit"
    r"|分析|调研|对比|评估|审查|研究|梳理",
}
_TOPICS = {
    "python": r"python3?|pytest|pip|\w+\.py",
    "javascript": r"javascript|node\.?js|npm|\w+\.[mc]?jsx?",
    "typescript": r"typescript|tsc|\w+\.tsx?",
    "go": r"golang|go (?:test|build|mod|vet)|\w+\.go",
    "rust": r"rust|cargo|\w+\.rs",
    "java": r"java|maven|gradle",
    "spring": r"spring ?boot|spring cloud",
    "kubernetes": r"kubernetes|k8s|kubectl|helm",
    "docker": r"docker\w*",
    "postgres": r"postgres\w*|psql",
    "auth": r"auth|authentication|authori[sz]ation|oauth2?|jwt|log-?in|登录|认证|鉴权",
    "database": r"database|sql|migrations?|数据库",
    "api": r"apis?|endpoints?|graphql|grpc|接口",
    "testing": r"unit tests?|e2e|test suite|flaky|coverage|测试",
    "performance": r"performance|latency|profiling|benchmarks?|性能",
    "security": r"security|vulnerabilit\w+|xss|csrf|安全|漏洞",
    "cache": r"cach(?:e|es|ing)|缓存",
    "ci": r"ci|github actions|流水线",
    "docs": r"documentation|readme|changelog|文档",
    **{name: name for name in ("react", "vue", "django", "fastapi", "flask", "swift", "kotlin", "css")},
    **{name: name for name in ("redis", "mysql", "sqlite", "mongodb", "kafka", "nginx", "terraform", "aws")},
}


def suggest_type(title: str, body: str) -> str:
    scores = _scores(_TYPES, title, body)
    return max(scores, key=scores.__getitem__)


def suggest_tags(title: str, body: str) -> list[str]:
    """The topics that it names most often. In a long text, one mention is not enough."""
    scores, least = _scores(_TOPICS, title, body), 1 if len(body) < 1000 else 2
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return [topic for topic in ranked if scores[topic] >= least][:_MOST_TAGS]


def suggest_summary(body: str) -> str:
    """The first paragraph of prose, looking first under a heading that promises one."""
    text = re.sub(r"(?s)```.*?(?:```|\Z)", "", body[:_MOST_READ_CHARACTERS])
    heading = re.search(r"(?im)^#+ .{0,4}(?:summary|goal|overview|概述|摘要|总结|目标)\s*$", text)
    text = re.sub(r"(?m)^(?:#+ .*|[-=*_]{3,}|\|.*)$|^> ?", "", text[heading.end() if heading else 0 :])
    paragraphs = filter(None, map(squeeze, text.split("\n\n")))
    return clip(next((p for p in paragraphs if not p.endswith((":", "："))), ""), _SUMMARY_LENGTH)


def _scores(patterns: dict[str, str], title: str, body: str) -> dict[str, int]:
    def count(pattern: str, text: str) -> int:
        # Only between two Latin letters or digits is there no boundary.
        edge = r"(?:(?<![a-z0-9_])|(?![a-z0-9_]))"
        return len(re.findall(f"{edge}(?:{pattern}){edge}", text, re.ASCII))

    title, body = title.lower(), body[:_MOST_READ_CHARACTERS].lower()
    return {name: _TITLE_WEIGHT * count(pattern, title) + count(pattern, body) for name, pattern in patterns.items()}
