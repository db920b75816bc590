"""A score card on a page. In print it has a sheet to itself."""

from wekaplugin.explain.card import Card
from wekaplugin.report.page import Page


def add_card(page: Page, card: Card) -> None:
    page.section(card.title, card.instruction, is_sheet=True)
    page.add(*card.terms)
    page.add(card.meaning)
    page.note(card.rule)
