from manim import BLUE_D, GOLD, PI, RED_D, Circle, Rotate, Scene, Square, Star, Transform


class Morph(Scene):
    def construct(self):
        shape = Square(4, color=GOLD, fill_color=BLUE_D, fill_opacity=1, stroke_width=12)
        ring = Circle(3.4, color=RED_D, stroke_width=24)
        self.add(ring, shape)
        self.play(Rotate(shape, PI / 3), run_time=0.6)
        star = Star(outer_radius=3, color=GOLD, fill_color=RED_D, fill_opacity=1, stroke_width=12)
        self.add_sound("chime.wav", gain=-2)
        self.play(Transform(shape, star), run_time=0.6)
        self.wait(0.4)
