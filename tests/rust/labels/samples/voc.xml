<?xml version="1.0" ?>
<annotation verified="yes">
	<folder>VOC2012</folder>
	<filename>a.jpg</filename>
	<source><database>Ours &amp; theirs</database></source>
	<size><width>100</width><height>50</height><depth>1</depth></size>
	<object>
		<name>cat</name>
		<pose>Left</pose>
		<truncated>1</truncated>
		<difficult>1</difficult>
		<bndbox><xmin>11.5</xmin><ymin>6</ymin><xmax>30</xmax><ymax>35</ymax></bndbox>
		<part><name>head</name><bndbox><xmin>12</xmin><ymin>7</ymin><xmax>20</xmax><ymax>15</ymax></bndbox></part>
	</object>
	<object>
		<name>dog</name>
		<bndbox><xmin>41</xmin><ymin>21</ymin><xmax>60</xmax><ymax>30</ymax></bndbox>
		<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>
	</object>
	<!-- checked twice -->
	<segmented>1</segmented>
</annotation>
