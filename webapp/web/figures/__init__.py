"""Numbers turned into pictures and into coordinates for the SVG templates."""
