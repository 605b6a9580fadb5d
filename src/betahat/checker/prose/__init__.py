"""The only reader of English. It proposes declarations, and a verdict depends on nothing else that words say."""
