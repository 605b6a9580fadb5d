"""What stands in a converted text for something that may be a formula and was not read, and the cause to give."""

PICTURE, OBJECT, TEXT_BOX, EQUATION = "⟦picture⟧", "⟦embedded object⟧", "⟦text box⟧", "⟦equation⟧"
CAUSES = {
    PICTURE: "a picture is not read; type it if it is a formula, and give it a caption if it is a figure",
    OBJECT: "an embedded object, as of MathType or the old Equation Editor, is not read; use Insert > Equation",
    TEXT_BOX: "an equation in a text box is not read; move it into the text",
    EQUATION: "this equation could not be converted; type it again in an ordinary paragraph",
}
