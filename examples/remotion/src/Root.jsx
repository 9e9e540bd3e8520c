import { AbsoluteFill, Audio, Composition, Sequence, Still, interpolate, staticFile, useCurrentFrame } from "remotion";

const Card = ({ left }) => (
  <AbsoluteFill style={{ background: "#1b2140", color: "#fdf3dd", font: "48px sans-serif" }}>
    <div style={{ position: "absolute", left: 40, top: 30 }}>Launch day</div>
    <div style={{ position: "absolute", left, top: 130, width: 90, height: 90, background: "#ee4035" }} />
  </AbsoluteFill>
);

const Promo = () => (
  <>
    <Card left={interpolate(useCurrentFrame(), [0, 36], [40, 340])} />
    <Sequence from={6}>
      <Audio src={staticFile("chime.wav")} volume={0.8} />
    </Sequence>
  </>
);

const Poster = () => <Card left={195} />;

export const Root = () => (
  <>
    <Composition id="Promo" component={Promo} durationInFrames={36} fps={24} width={480} height={270} />
    <Still id="Poster" component={Poster} width={480} height={270} />
  </>
);
