"""Writers that are plain functions, for tests of the search that asks them."""


class Replies:
    """Gives its replies in turn, and then the last one again. `asked` holds the last message of each call."""

    def __init__(self, *replies):
        self.replies = replies
        self.asked = []
        self.chats = []

    def __call__(self, messages):
        self.chats.append(messages)
        self.asked.append(messages[-1]["content"])
        return self.replies[min(len(self.asked), len(self.replies)) - 1]
